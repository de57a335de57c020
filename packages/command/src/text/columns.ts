/** Rows as aligned lines. The last column is not padded, so it may hold any text. */
export function columns(rows: readonly (readonly string[])[], indent = ''): string[] {
  const widths = (rows[0] ?? []).map((_, at) =>
    rows.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0),
  )
  return rows.map((row) => {
    const cells = row.map((cell, at) => (at < row.length - 1 ? cell.padEnd(widths[at] ?? 0) : cell))
    return (indent + cells.join('  ')).trimEnd()
  })
}

/** Blocks of lines, a blank line apart. Empty blocks are left out. */
export const paragraphs = (...blocks: (readonly string[])[]) =>
  blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')

/** A heading over indented lines, or nothing where there are none. */
export const section = (heading: string, lines: readonly string[]) =>
  lines.length === 0 ? [] : [heading, ...lines.map((line) => line.replaceAll(/^(?=.)/gm, '  '))]
