import { existsSync } from 'node:fs';
import type { Core } from '../../src/core.ts';
import { openCore } from '../../src/open-core.ts';
import { type ConfigFile, readConfigFile, writeConfigFile } from '../../src/settings/file.ts';
import { type Change, describeChange } from '../../src/settings/merge.ts';
import type { Process } from './process.ts';

const USUAL_FILES = ['errand.yaml', 'errand.yml'];

/** The named file, or else the usual one if it is there. */
export async function findConfigFile(named: string | undefined): Promise<ConfigFile | undefined> {
  const name = named ?? USUAL_FILES.find((usual) => existsSync(usual));
  return name ? readConfigFile(name, process.env) : undefined;
}

export async function applyFile(core: Core, file: ConfigFile, atStart: boolean): Promise<Change[]> {
  const changes = await core.settings.applyFile(file, atStart);
  for (const feature of core.features) await feature.fileApplied?.(core);
  return changes;
}

export async function applyConfig(surroundings: Process, name: string): Promise<void> {
  const file = await readConfigFile(name, process.env);
  const core = await openCore(surroundings);
  const { settings, toolbox } = core;
  const changes = await applyFile(core, file, false);
  console.log(changes.map(describeChange).join('\n') || 'Nothing changed.');
  if (changes.length > 0) for (const problem of await toolbox.refresh(settings.known())) surroundings.say(problem);
}

export async function exportConfig(surroundings: Process): Promise<void> {
  const { settings } = await openCore(surroundings);
  process.stdout.write(writeConfigFile(await settings.document()));
}
