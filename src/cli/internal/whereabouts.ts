import { whereabouts } from '../../doctor/checks/launcher.ts';

/** `ad whereabouts`, which `ad doctor` calls through the launcher. */
export async function run(): Promise<void> {
  process.stdout.write(whereabouts());
}
