/** child.ts SCENE BACKEND THREADS, started in the benchmark's folder. */
import * as tfn from "tfn";
import { SCENES } from "./scenes.ts";

const [name, backend, threads] = process.argv.slice(2);
await tfn.init({ backend: backend as "native" | "wasm", threads: Number(threads) });
console.log(JSON.stringify(await SCENES[name].measure()));
