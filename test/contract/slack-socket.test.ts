import { startFakeSlack } from '../fakes/slack.ts';
import { platformContract } from './contract.ts';

platformContract({ startPlatform: () => startFakeSlack({ mode: 'socket' }), queue: 'redis', era: '2026' });
