/** What a key stands for. It is kept in the key's two lowest bits. */
export const KEY_KINDS = { words: 0, mention: 1, file: 2, pattern: 3 } as const;
export type KeyKind = (typeof KEY_KINDS)[keyof typeof KEY_KINDS];

/** MurmurHash3's finalizer. */
export function mix(value: number): number {
  let hash = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) >>> 0;
}

/** FNV-1a. A collision only makes two nodes be compared, so a cheap hash will do. */
export function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return mix(hash);
}

/** Nodes are compared only if they share a key. */
export function keyOf(kind: KeyKind, hash: number): number {
  return (hash & ~3) | kind;
}

export function kindOf(key: number): KeyKind {
  return (key & 3) as KeyKind;
}

export function fileKey(project: string, path: string): number {
  return keyOf(KEY_KINDS.file, hashOf(`${project}\0${path}`));
}
