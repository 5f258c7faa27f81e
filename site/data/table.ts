export type Cell = string | { text: string; href: string };

export interface TableData {
  /** A leading # marks a column of numbers. */
  columns: string[];
  rows: Cell[][];
  /** How many rows there are in all, where the table holds only the first. */
  total?: number;
}
