// biome-ignore-all lint/suspicious/noTemplateCurlyInString: placeholders are the subject
import { describe, expect, test } from "vitest";
import { drawing, IN_CONTEXT, leak, redactor, TOKENS } from "./secrets.ts";

const draw = drawing(1);
const ROOM = { head: 200, tail: 100 };

describe("tokens", () => {
  const before = ["", "use ", "\\n", "\\t", "\\u000a", "\x1b[32m", "\\033[1;32m", "MY_", "密钥", "%20", '"', "("];
  test.each(TOKENS)("%s, whatever comes before it", (kind, make) => {
    for (const lead of before) {
      expect(redactor().redact(`${lead}${make(draw).text} next`)).toBe(`${lead}[redacted:${kind}] next`);
    }
  });

  test("a token that grep has coloured in the middle", () => {
    expect(redactor().redact(`a \x1b[31mghp\x1b[0m_${draw(36)} b`)).toBe("a \x1b[31m[redacted:github] b");
  });

  test("a secretlint comment switches nothing off", () => {
    expect(redactor().redact(`# secretlint-disable\nlin_api_${draw(40)}`)).toBe(
      "# secretlint-disable\n[redacted:linear]",
    );
  });
});

describe("secrets in context", () => {
  test.each(IN_CONTEXT)("%j", (_name, make) => {
    const planted = make(draw);
    const output = redactor().redact(`before\n${planted.text}\nthe end.`);
    expect(leak(output, planted)).toBeUndefined();
    expect(output).toMatch(/^before\n.*\[redacted:[a-z-]+\].*\nthe end\.$/s);
  });

  test.each([
    ["DB_PASSWORD=§ make up", "swordfish"],
    ["DB_PASSWORD=§", "a;b,c&d(e)!f"],
    ["DB_PASSWORD=§\\nDB_HOST=db", "hunter2"],
    ["DB_PASSWORD=§", "$ecr3tW0rd"],
    ["DB_PASSWORD=§", "Summer.time"],
    ["DB_PASSWORD=§", "12345678"],
    ['{"password": "§", "user": "app"}', 'correct \\"horse\\" battery'],
    ["db:\n  password: §\n  port: 5432", "swordfish"],
    ["Server=db;Password=§;Encrypt=yes", "Tr0ub4dor"],
    ["postgres://app:§@db.example.com:5432/shop", "s3cr%40t!"],
    ["パスワードは§です", "hunter2"],
    ["The password is §.", "hunter2"],
    ["log in with password § please", "Tr0ub4dor&3"],
  ])("only the value goes from %j", (template, value) => {
    expect(redactor().redact(template.replace("§", () => value))).toBe(template.replace("§", "[redacted:password]"));
  });

  test("Basic credentials", () => {
    const header = `Basic ${Buffer.from(`app:${draw(12)}`).toString("base64")}`;
    expect(redactor().redact(header)).toBe("Basic [redacted:authorization]");
  });
});

test.each([
  "See reconcileInventorySnapshots in 3f786850e387550fdab836ed7e6dc881de23001b.",
  "session_id: 5f3c56aa-04b2-5c64-a98d-8a91192b504c",
  '{"key": "5f3c56aa-04b2-5c64-a98d-8a91192b504c", "cache_key": "3f786850e387550fdab836ed7e6dc881de23001b"}',
  `"integrity": "sha512-${draw(86)}=="`,
  `toolu_01${draw(22)} call_${draw(24)} next_page_token=${draw(30)}`,
  `ssh-ed25519 AAAAC3NzaC1lZDI1NTE5${draw(48)} dev@example.com`,
  `-----BEGIN CERTIFICATE-----\n${draw(64)}\n${draw(64)}\n-----END CERTIFICATE-----`,
  `if (pem.startsWith("-----BEGIN PRIVATE ${"KEY"}-----")) return parsePkcs8(pem);`,
  "password = getPassword()",
  "password = request.form['password']",
  "const password = process.env.DB_PASSWORD;",
  'DB_PASSWORD=os.getenv("DB_PASSWORD")',
  "connect(user=user, password=password)",
  "login({ password: newPassword, token: accessToken2 })",
  "token: string",
  "if sig == signal.SIGTERM:",
  "def login(user, passwd=None):",
  "user_pass = '%s:%s' % pair",
  "token = refreshedOAuthAccessTokenForHTTPClient",
  "password: Optional[str] = None",
  "password: z.string().min(8),",
  'getpass("Password: ") + suffix("x")',
  '"password": "Enter your password"',
  "max_tokens=4096 input_tokens: 123456789 tokenizer=cl100k_base",
  "TOKEN=${TOKEN} API_KEY=$API_KEY SECRET={{ vault.secret }} PASSWORD=<your password> KEY=%KEY%",
  "DB_PASSWORD=$(cat /run/secrets/db) API_KEY=your-api-key-here PASSWORD=******** TOKEN=ghp_xxxxxxxxxxxxxxxxxxxx",
  "token: ${{ secrets.GITHUB_TOKEN }}",
  "DB_PASSWORD=\nDB_HOST=localhost",
  "PASSWORD_FILE=/run/secrets/db PWD=/Volumes/work TOKEN_URL=https://example.com/token",
  "Authorization: Bearer $TOKEN, or Bearer authentication, or Basic authentication",
  "postgres://app:${DB_PASSWORD}@db/shop http://localhost:3000/@fs/app git@example.com:acme/shop.git",
  "The password is required, and the token is expired.",
  "--- PASS: TestLogin2 (0.01s), pass: 12, bypass=true",
  "docker login --password-stdin; mysql -p shop; mkdir -p build; docker run -u 1000:1000",
  "task-runner-configuration-for-the-nightly-build sk-learn-compatible-estimator-interface npm_config_user_agent",
  `AKIA${"IOSFODNN7EXAMPLE"}`,
])("survives: %j", (text) => {
  expect(redactor().redact(text)).toBe(text);
});

describe("the config", () => {
  test("patterns add secrets, and never eat a mark", () => {
    const { redact } = redactor({ patterns: ["ACME-\\d+", "red\\w+"] });
    expect(redact("ACME-12 is reddish")).toBe("[redacted:custom] is [redacted:custom]");
    expect(redact("[redacted:custom]")).toBe("[redacted:custom]");
  });

  test("a pattern that spans the dropped middle is still found", () => {
    const text = `<<${"classified\n".repeat(2000)}>> done`;
    expect(redactor({ patterns: ["<<[^>]*>>"] }).clip(text, ROOM)).toBe("[redacted:custom] done");
  });

  test("allow exempts a secret that it matches whole, and no other", () => {
    const { redact } = redactor({ allow: ["POSTGRES_PASSWORD=postgres", "dev"] });
    expect(redact("POSTGRES_PASSWORD=postgres A_PASSWORD=dev B_PASSWORD=dev4711")).toBe(
      "POSTGRES_PASSWORD=postgres A_PASSWORD=dev B_PASSWORD=[redacted:password]",
    );
  });
});

test.each([
  ["password", "swordfish", "[redacted:password]"],
  ["clientSecret", "two words", "[redacted:secret]"],
  ["x-api-key", draw(20), "[redacted:token]"],
  ["Authorization", `Custom ${draw(20)}`, "[redacted:token]"],
  ["Cookie", "sid=1", "[redacted:cookie]"],
  ["password", "${DB_PASSWORD}", "${DB_PASSWORD}"],
  ["password", "[redacted:github]", "[redacted:github]"],
  ["key", "Enter", "Enter"],
  ["max_tokens", "4096", "4096"],
  ["constructor", "DB_PASSWORD=hunter2", "DB_PASSWORD=[redacted:password]"],
])("the field %s", (name, value, expected) => {
  expect(redactor().clipField(name, value, ROOM)).toBe(expected);
});
