<?php
// Writes a row through a persistent connection for each line of input, as test/internal/harness/drivers.go asks.

function connect(): PDO
{
    $binding = getenv('BINDING');
    $key = fn ($name) => file_get_contents("$binding/$name");
    return new PDO("mysql:host={$key('host')};port={$key('port')};dbname={$key('database')}", $key('username'), $key('password'), [
        PDO::MYSQL_ATTR_SSL_CA => "$binding/ca.crt",
        PDO::ATTR_PERSISTENT => true,
        PDO::ATTR_TIMEOUT => 5,
    ]);
}

function connectWithoutTls(): PDO
{
    $key = fn ($name) => file_get_contents(getenv('BINDING') . "/$name");
    return new PDO("mysql:host={$key('host')};port={$key('port')};dbname={$key('database')}", $key('username'), $key('password'), [
        PDO::ATTR_PERSISTENT => true,
        PDO::ATTR_TIMEOUT => 5,
    ]);
}

function transact(PDO $pdo): void
{
    $pdo->setAttribute(PDO::ATTR_EMULATE_PREPARES, false);
    $pdo->beginTransaction();
    $pdo->prepare('INSERT INTO orders (note) VALUES (?)')->execute(['php']);
    $pdo->commit();
}

while (($statement = fgets(STDIN)) !== false) {
    try {
        // Each request asks for its connection anew.
        $pdo = file_exists(getenv('BINDING') . '/ca.crt') ? connect() : connectWithoutTls();
        trim($statement) === 'transact' ? transact($pdo) : $pdo->exec($statement);
        echo "ok\n";
    } catch (PDOException $error) {
        echo json_encode($error->getMessage() . ': ' . $error->getPrevious()?->getMessage()), "\n";
    }
}
