/** What the page and the worker say to each other. Each request gets one reply. */
export interface Exchanges {
  open: { request: Downloads; reply: Schema };
  rows: { request: string; reply: Rows };
  csv: { request: string; reply: Blob };
}

export type Request = { [Kind in keyof Exchanges]: { kind: Kind; value: Exchanges[Kind]["request"] } }[keyof Exchanges];
export type Reply = { value: Exchanges[keyof Exchanges]["reply"] } | { error: string };

/** The page keeps them, so that a worker which replaces a stopped one needs no network. */
export interface Downloads {
  sqlite: ArrayBuffer;
  database: Uint8Array;
}

export interface Schema {
  tables: { name: string; rows: number; columns: { name: string; type: string }[] }[];
  /** Tables, and columns as `table.column`, that were emptied to keep the download small. */
  leftOut: string[];
}

/** `node` is the id of a node that has a page. */
export type Cell = string | number | null | { node: string };

export interface Rows {
  columns: string[];
  rows: Cell[][];
  /** Whether the query has more rows than these. */
  more: boolean;
}
