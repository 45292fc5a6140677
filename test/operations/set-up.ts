import { startFakeSlack } from '../fakes/slack.ts';
import { deploy } from '../support/deployment.ts';

export const onSlack = () => startFakeSlack({ mode: 'socket' });

export async function deployIn({ onTestFinished }, options = {}) {
  const errand = await deploy({ startPlatform: onSlack, ...options });
  onTestFinished(errand.close);
  return errand;
}
