/**
 * Whether a file is YAML in which no agent is ever looked for: agents keep theirs in folders such as `.github`, or
 * in a composite action. It has a file of its own, so that the linter can ask without loading the finder.
 */
export const isPlainYaml = (file: string) =>
  /\.ya?ml$/i.test(file) && !/[\\/](?:\.|action\.ya?ml$)/i.test(file);
