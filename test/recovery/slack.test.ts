import { startFakeSlack } from '../fakes/slack.ts';
import { crashContract } from './every-step.ts';

crashContract({ startPlatform: () => startFakeSlack({ mode: 'http' }), queue: 'postgres' });
