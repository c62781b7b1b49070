import { about } from '../io/errors.js';
import { type Format, formatOfPath } from '../io/formats.js';
import { withSource } from '../io/paths.js';
import { type Contents, type NamedTensor, readContents } from '../io/read.js';
import { runAsync, type Steps } from '../io/steps.js';

/** A file named on the command line. Failures to read its tensors name it. */
export interface Input extends Contents {
  readonly format: Format;
}

export async function withInput<Result>(path: string, use: (input: Input) => Promise<Result>): Promise<Result> {
  const format = formatOfPath(path);
  return withSource(path, async (source) => {
    const { metadata, tensors } = await runAsync(about('file', path, readContents(source, format)));
    return use({ format, metadata, tensors: tensors.map((tensor) => blaming(path, tensor)) });
  });
}

function blaming(path: string, tensor: NamedTensor): NamedTensor {
  const blame = <Result>(steps: Steps<Result>) => about('file', path, about('tensor', tensor.name, steps));
  return {
    ...tensor,
    *open() {
      const fill = yield* blame(tensor.open());
      return (piece) => blame(fill(piece));
    },
  };
}
