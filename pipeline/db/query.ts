import type { SQLOutputValue } from "node:sqlite";
import { BrainError, messageOf } from "../model/errors.ts";
import type { Db } from "./connection.ts";

export interface Table {
  columns: string[];
  rows: SQLOutputValue[][];
}

/** A read-only connection still lets these two write other files. */
const WRITES_ELSEWHERE = /^(?:attach|vacuum)\b/i;
const COMMENTS = /--[^\n]*|\/\*[\s\S]*?(?:\*\/|$)/g;

/** Runs one statement of a user's on a read-only connection. */
export function runQuery(db: Db, sql: string): Table {
  const bare = (text: string): string => text.replace(COMMENTS, "").replace(/^[\s;]+/, "");
  try {
    if (bare(sql) === "") throw new Error("it is empty");
    if (WRITES_ELSEWHERE.test(bare(sql))) throw new Error("only statements that read are allowed");
    const statement = db.sqlite.prepare(sql);
    if (bare(sql.slice(statement.sourceSQL.length)) !== "") throw new Error("it holds more than one statement");
    statement.setReturnArrays(true);
    statement.setReadBigInts(true);
    const rows = statement.all() as unknown as SQLOutputValue[][];
    const plain = (cell: SQLOutputValue): SQLOutputValue => {
      if (cell instanceof Uint8Array) return Buffer.from(cell).toString("hex");
      return typeof cell !== "bigint" ? cell : Number.isSafeInteger(Number(cell)) ? Number(cell) : String(cell);
    };
    return { columns: statement.columns().map(({ name }) => name), rows: rows.map((row) => row.map(plain)) };
  } catch (error) {
    throw new BrainError(
      `The query failed: ${messageOf(error)}.`,
      'Give one read-only statement. To see the tables: pi-brain query "SELECT name, sql FROM sqlite_schema"',
    );
  }
}
