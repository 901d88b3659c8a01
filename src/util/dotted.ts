/** A dotted name and each module that contains it, outermost first. */
export function pathsTo(name: string): string[] {
  const paths: string[] = [];
  for (let dot = name.indexOf('.'); dot >= 0; dot = name.indexOf('.', dot + 1)) paths.push(name.slice(0, dot));
  return [...paths, name];
}

/** Whether a name, or a module that contains it, is among some names. */
export const isWithin = (names: ReadonlySet<string>, name: string): boolean =>
  pathsTo(name).some((path) => names.has(path));
