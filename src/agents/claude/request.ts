import * as z from 'zod/mini';
import { loose, text } from '../payloads.ts';

const payloadSchema = z.lazy(() =>
  z.object({
    tool_name: z.string(),
    tool_input: z.object({
      plan: text,
      command: text,
      description: text,
      questions: loose(
        z.array(
          z.object({
            question: z.string(),
            options: z.array(z.object({ label: z.string(), description: text })),
          }),
        ),
      ),
    }),
  }),
);

/** The whole of a command, a plan or a question. For an edit, the diff in the pane says more. */
export function describeRequest(raw: unknown): string | undefined {
  const { plan, command, description, questions } = payloadSchema.safeParse(raw).data?.tool_input ?? {};
  if (command) return [`$ ${command}`, description].filter(Boolean).join('\n\n');
  const asked = questions?.map(({ question, options }) => {
    const answers = options.map(
      (option, index) => `  ${index + 1}. ${[option.label, option.description].filter(Boolean).join(': ')}`,
    );
    return [question, ...answers].join('\n');
  });
  return plan ?? asked?.join('\n\n');
}
