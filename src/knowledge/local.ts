import { readdir, readFile, stat } from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import { checkFile, isReadable } from '../documents/read.ts';
import { UserError } from '../support/errors.ts';
import { counted } from '../support/text.ts';
import type { Contents, Item } from './contents.ts';

const MAX_FILES = 200_000;
/** Hidden files hold keys and settings, and Word leaves `~$` files beside open documents. */
const LEFT_OUT = /^(\.|~\$|node_modules$)/;

/** A file, or the readable files in and below a folder. */
export async function localContents(path: string): Promise<Contents> {
  const found = await stat(path).catch((error) => {
    if (error.code !== 'ENOENT') throw error;
    throw new UserError('There is no such file or folder on this machine. Use `errand knowledge refresh` where it is.');
  });
  if (!found.isDirectory()) return { items: [fileItem(path, basename(path))], warnings: [] };

  const items: Item[] = [];
  let others = 0;
  const folders = [path];
  for (const folder of folders) {
    for (const entry of await readdir(folder, { withFileTypes: true })) {
      if (LEFT_OUT.test(entry.name)) continue;
      const inner = join(folder, entry.name);
      if (entry.isDirectory()) folders.push(inner);
      else if (isReadable(entry)) items.push(fileItem(inner, relative(path, inner)));
      else others++;
    }
    if (items.length > MAX_FILES) throw new UserError(`It holds more than ${counted(MAX_FILES, 'file')}.`);
  }
  if (items.length === 0) throw new UserError('It holds no Markdown, text, HTML, PDF, DOCX or CSV file.');
  return { items, warnings: others > 0 ? [`Left out ${counted(others, 'file')} in other formats.`] : [] };
}

const fileItem = (path: string, name: string): Item => ({
  key: path,
  async open() {
    const found = await stat(path);
    if (!found.isFile()) throw new UserError(`Cannot read ${name}: it is not an ordinary file.`);
    checkFile({ name }, found.size);
    return {
      fingerprint: `${found.size} ${found.mtimeMs} ${found.ctimeMs}`,
      read: async () => ({ name, data: await readFile(path) }),
    };
  },
});
