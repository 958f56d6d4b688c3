/** Kubernetes' rule for arguments and environment values: `$$` is `$`, and `$(NAME)` is a variable if one exists. */
export const expand = (text: string, env: Record<string, string> = {}) =>
  text.replace(/\$\$|\$\(([^)]*)\)/g, (match, name?: string) => (name === undefined ? '$' : (env[name] ?? match)));
