/** The exit status of any command that fails, as for diff(1). */
export const TROUBLE = 2;

/** What a command has to say, and how it ends. */
export interface Outcome {
  /** For standard output. */
  lines?: string[];
  /** For standard error. */
  notes?: string[];
  status?: number;
}

export const HELP_OPTION = { help: { type: 'boolean', short: 'h' } } as const;

/** Checks the number of files that a command was given. The first line of `help` is its usage. */
export function expectFiles(files: readonly string[], count: number, help: string): void {
  if (files.length !== count) {
    throw new Error(
      `expected ${count === 1 ? 'one file' : `${count} files`}, not ${files.length}. ${help.split('\n')[0]}`,
    );
  }
}
