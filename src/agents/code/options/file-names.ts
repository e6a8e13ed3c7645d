/** How a string in code names a file or a folder that is read at run time. */

export const DATA_FILE = /(?<!package|-lock)\.(?:json|ya?ml|toml|ini|conf|cfg|csv|txt)$/i;

/** The folder that a path, a glob or a module's name ends in. */
export const folderNameIn = (path: string) => path.split(/[/.\\]/).findLast((word) => /^[\w-]+$/.test(word));

/** The name of a call that lists a folder, or that imports a module whose name is put together. */
export const LISTS_FOLDER =
  /readdir|listdir|iterdir|scandir|glob(?!al)|iter_modules|import_module|ImportExpression/;

/** Whether code may hold such a call. */
export const mayListFolder = (code: string) =>
  LISTS_FOLDER.test(code) || /\bimport\s*(?:\/|\((?!\s*["'][^"'\\]*["']\s*\)))/.test(code);
