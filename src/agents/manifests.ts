/** The files that make their folder a package. */
export const MANIFESTS = [
  "package.json",
  "deno.json",
  "pyproject.toml",
  "setup.py",
  "requirements.txt",
  "Pipfile",
];
