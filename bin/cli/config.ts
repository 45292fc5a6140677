import { existsSync } from 'node:fs';
import { openCore } from '../../src/open-core.ts';
import { type ConfigFile, readConfigFile, writeConfigFile } from '../../src/settings/file.ts';
import { describeChange } from '../../src/settings/merge.ts';
import type { Process } from './process.ts';

const USUAL_FILE = 'errand.yaml';

/** The named file, or else the usual one if it is there. */
export async function findConfigFile(named: string | undefined): Promise<ConfigFile | undefined> {
  return named || existsSync(USUAL_FILE) ? readConfigFile(named ?? USUAL_FILE, process.env) : undefined;
}

export async function applyConfig(surroundings: Process, name: string): Promise<void> {
  const file = await readConfigFile(name, process.env);
  const { settings, toolbox } = await openCore(surroundings);
  const changes = await settings.applyFile(file, false);
  console.log(changes.map(describeChange).join('\n') || 'Nothing changed.');
  if (changes.length > 0) for (const problem of await toolbox.refresh(settings.known())) surroundings.say(problem);
}

export async function exportConfig(surroundings: Process): Promise<void> {
  const { settings } = await openCore(surroundings);
  process.stdout.write(writeConfigFile(await settings.document()));
}
