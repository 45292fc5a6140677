#!/usr/bin/env node
import { slack } from '../adapters/slack/platform.ts';
import { runCli } from './cli/program.ts';

await runCli([slack]);
