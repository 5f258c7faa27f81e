/** How much of a value is looked at to judge it. This bound keeps every rule linear in the length of the text. */
export const SAMPLE = 200;

const VARIABLE =
  /^\\?(?:\$[{(]|\$(?:[A-Z_][A-Z\d_]*|[a-z_]+(?:[A-Z][a-z]{2,})*|\d|env:\w+)(?:$|[\s/:"'\\])|\{\{|[#%]\{|<%|%\(?\w+[%)]s?$|(?:%[sdvq]\W?)+$|\{[\w.[\]'"()]*\}$|<[\w .:/|-]*>|<[a-z]+$|__[A-Z_]+__$)/;
const BLANKED =
  /^(?:[\w-]{0,16}(?:\*{3,}|x{6,}|X{6,}|[_-](?:xxx|XXX)|•{3,}|\.{3}|…)[\w-]{0,4}|x+|X+|[\W_]{1,5}|(.)\1+)$/;
const INSTRUCTION =
  /^(?:your|insert|replace|enter)[-_ ][a-z_ -]*$|^[a-z_-]*(?:[-_]here|your[-_][a-z_-]*)$|^[[<]?(?:redacted|masked|hidden|filtered|placeholder)[\]>]?$/i;
const DIGEST = /^(?:[\da-f]{7,128}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|sha\d{1,3}[-:].*)$/i;
const PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const LOCATION = /^(?:[a-z]{2,10}:\/\/|arn:|(?:~|\.\.?)\/|\/[a-z.][a-z_.-]+(?:\/|$)|\/Users\/|[A-Z]:\\)/;

/** Whether a value only stands for a secret: a variable, a template slot, stars, a mark. */
export function isPlaceholder(value: string): boolean {
  return value.startsWith("[redacted:") || VARIABLE.test(value) || BLANKED.test(value) || INSTRUCTION.test(value);
}

/** Whether a value has the form of a hash or a UUID. */
export function isDigest(value: string): boolean {
  return DIGEST.test(value);
}

/** Whether a value is a path or an address, which says where a secret is and not what it is. */
export function isLocation(value: string): boolean {
  return LOCATION.test(value);
}

/**
 * Whether a value was made by a generator. Split at each change of case or to digits, identifiers give pieces of
 * about five characters with vowels in them, and random text gives pieces of about two.
 */
export function looksRandom(value: string): boolean {
  const pieces = value.slice(0, SAMPLE).match(PIECE) ?? [];
  const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
  if (length < 8) return false;
  const mixedCase = /[a-z]/.test(value);
  const inWords = pieces.reduce((sum, piece) => sum + (isWord(piece, mixedCase) ? piece.length : 0), 0);
  return inWords < length * 0.7 || (pieces.length > 4 && length / pieces.length < 3);
}

/** As `looksRandom`, but a long unbroken run with digits inside it counts too, since chance can spell words. */
export function looksGenerated(value: string): boolean {
  return looksRandom(value) || (/[A-Za-z\d]{18}/.test(value) && /\d[A-Za-z]{1,20}\d/.test(value));
}

/** Letters that English and code seldom put together. */
const UNSPOKEN = /[^aeiouy]{5}|q[^ul]|j[^aeious]|[vz][^aeiouyz]|[^aeiounlr][xz]|[^aeiounbd]j|[^aeiounlrd]v|uu|ii|yy/i;

function isWord(piece: string, mixedCase: boolean): boolean {
  if (/^(?:id|to|of|is|in|on|by|my|db|ui|js|ts|jwt|http|https|html|xml|sql|ssh|ssl|url|api|json|aws)$/i.test(piece))
    return true;
  if (piece.length < 3 || piece.length >= 20 || (mixedCase && piece === piece.toUpperCase())) return false;
  return /[aeiouy]/i.test(piece) && !UNSPOKEN.test(piece);
}

// An escape such as \n, \u000a or %20, or a colour code written out, ends in a letter or digit yet starts a new word.
const WORD_START = /(?<![A-Za-z\d])|(?<=\\[nrtbfv0]|\\u[\dA-Fa-f]{4}|\\x[\dA-Fa-f]{2}|%[\dA-F]{2}|\[[\d;]{0,20}[mK])/y;

export function startsWord(text: string, offset: number): boolean {
  WORD_START.lastIndex = offset;
  return WORD_START.test(text);
}
