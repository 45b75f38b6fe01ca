// run.mjs DATABASE LOAD_SQL SCRIPT: one connection loads the extension, and another runs the script.
import { DuckDBInstance } from "@duckdb/node-api";

const [database, load, script] = process.argv.slice(2);
const instance = await DuckDBInstance.create(database, {
  allow_unsigned_extensions: "true",
  access_mode: "READ_ONLY",
});
const [loading, other] = [await instance.connect(), await instance.connect()];
await loading.run(load);
loading.closeSync();
await other.run(script);
