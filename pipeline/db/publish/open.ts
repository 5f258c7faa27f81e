import { Db } from "../connection.ts";

/** Opens a published database for very many small queries. In one transaction, none of them has to lock the file. */
export function openPublished(file: string): Db {
  const db = new Db(file, { readOnly: true });
  db.exec("PRAGMA cache_size = -64000; BEGIN");
  return db;
}
