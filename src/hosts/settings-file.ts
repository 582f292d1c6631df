import { editUserSettings } from '../config/edit.ts';
import type { Settings } from '../config/schema.ts';
import { asBytes, linesOf } from '../host/bytes.ts';

type Entry = NonNullable<Settings['hosts']>[string];

/** Writes a host's table into the user's settings, or with no `entry` takes it out. */
export function writeHost(name: string, entry: Entry | undefined): void {
  const values = Object.entries(entry ?? {}).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  const table = entry ? [`[hosts.${name}]`, ...values] : [];
  const header = new RegExp(`^\\s*\\[\\s*hosts\\s*\\.\\s*["']?${name}["']?\\s*\\]`);
  editUserSettings({
    rewrite(bytes, lineBreak) {
      let isInside = false;
      const kept = linesOf(bytes).filter((line) => {
        if (/^\s*\[/.test(line)) isInside = header.test(line);
        return !isInside || /^\s*#/.test(line);
      });
      return [...kept, ...table.map((line) => asBytes(line) + lineBreak)].join('');
    },
    wanted: ({ hosts: { [name]: _, ...others } = {}, ...rest }) => ({
      ...rest,
      hosts: entry ? { ...others, [name]: entry } : others,
    }),
    hint: entry ? `Put this in it yourself:\n${table.join('\n')}` : `Take ${name} out of it yourself.`,
  });
}
