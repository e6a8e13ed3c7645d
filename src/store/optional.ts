/** Waits for the import of an optional package, and says how to get it when it is missing. */
export async function optionalPackage<Module>(name: string, loading: Promise<Module>): Promise<Module> {
  try {
    return await loading;
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== "ERR_MODULE_NOT_FOUND") throw cause;
    throw new Error(`this store needs the optional package "${name}": run npm install ${name}`, { cause });
  }
}
