import { setFlagsFromString } from 'node:v8';

// V8 sizes its heap for the whole machine, and lets it grow fourfold between collections where memory is plentiful.
setFlagsFromString('--heap-growing-percent=50');
// Optimising Prisma's WebAssembly compiler in the background costs more time and memory than it ever saves here.
setFlagsFromString('--no-wasm-dynamic-tiering');
setFlagsFromString('--no-wasm-tier-up');
