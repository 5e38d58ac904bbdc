// Writes a row through mysql2's pool for each line of input, as test/internal/harness/drivers.go asks.
const fs = require("node:fs");
const readline = require("node:readline");
const mysql = require("mysql2/promise");

const pool = mysql.createPool(fs.readFileSync(`${process.env.BINDING}/uri-mysql2`, "utf8"));

async function transact() {
  const connection = await pool.getConnection();
  try {
    await connection.beginTransaction();
    await connection.execute("INSERT INTO orders (note) VALUES (?)", ["mysql2"]);
    await connection.commit();
  } finally {
    connection.release();
  }
}

(async () => {
  for await (const statement of readline.createInterface({ input: process.stdin })) {
    const request = statement === "transact" ? transact() : pool.query(statement);
    console.log(await request.then(() => "ok", (error) => JSON.stringify(String(error))));
  }
  await pool.end();
})();
