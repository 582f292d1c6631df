import { edit } from '../../sessions/edit.ts';
import { define } from '../define.ts';

export const editCommand = define(
  'edit',
  'Open your editor in a window of its own, and wait for it',
  'ad edit notes.md',
  'export EDITOR="ad edit"',
)
  .argument('[file...]', 'what to open in $AD_EDITOR, $VISUAL or $EDITOR')
  .action(async (files: string[]) => {
    process.exitCode = await edit(files);
  });
