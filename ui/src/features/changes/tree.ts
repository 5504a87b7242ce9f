import type { ChangedFile } from "../../backend";

type TreeRow = { depth: number; name: string } & ({ file: ChangedFile } | { folder: string; closed: boolean });

interface Folder {
  folders: Map<string, Folder>;
  files: ChangedFile[];
}

/** Folders before files. A folder that holds only another shares its row. */
export function treeRows(files: ChangedFile[], closed: ReadonlySet<string> = new Set()): TreeRow[] {
  const top: Folder = { folders: new Map(), files: [] };
  for (const file of files) {
    let folder = top;
    for (const name of file.path.split("/").slice(0, -1)) {
      const inner = folder.folders.get(name) ?? { folders: new Map(), files: [] };
      folder.folders.set(name, inner);
      folder = inner;
    }
    folder.files.push(file);
  }

  const rows: TreeRow[] = [];
  const addFolder = (folder: Folder, parent: string, name: string, depth: number): void => {
    const [only] = folder.folders.size === 1 && folder.files.length === 0 ? folder.folders : [];
    const path = `${parent}${name}/`;
    if (only) {
      addFolder(only[1], parent, `${name}/${only[0]}`, depth);
    } else {
      rows.push({ depth, name, folder: path, closed: closed.has(path) });
      if (!closed.has(path)) addContents(folder, path, depth + 1);
    }
  };
  const addContents = (folder: Folder, path: string, depth: number): void => {
    for (const [name, inner] of folder.folders) addFolder(inner, path, name, depth);
    for (const file of folder.files) rows.push({ depth, name: file.path.slice(path.length), file });
  };
  addContents(top, "", 0);
  return rows;
}

/** The files as the tree lists them, which is the order that the keys follow. */
export function inTreeOrder(files: ChangedFile[]): ChangedFile[] {
  return treeRows(files).flatMap((row) => ("file" in row ? [row.file] : []));
}
