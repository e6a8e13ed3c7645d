/** How a string in code names a file or a folder that is read at run time. */

export const DATA_FILE = /(?<!package|-lock)\.(?:json|ya?ml|toml|ini|conf|cfg|csv|txt)$/i;

/** The folder that a path, a glob or a module's name ends in. */
export const folderNameIn = (path: string) => path.split(/[/.\\]/).findLast((word) => /^[\w-]+$/.test(word));
