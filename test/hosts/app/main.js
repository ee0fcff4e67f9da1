import { check } from "./check.js";

const [origin, options] = process.argv.slice(2);
check(origin, JSON.parse(options)).then((report) => console.log(JSON.stringify(report)));
