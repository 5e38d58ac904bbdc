<?php
// Writes a row through a persistent connection for each line of input, as test/internal/harness/drivers.go asks.

function connect(): PDO
{
    $binding = getenv('BINDING');
    $key = fn ($name) => file_get_contents("$binding/$name");
    $tls = file_exists("$binding/ca.crt") ? [PDO::MYSQL_ATTR_SSL_CA => "$binding/ca.crt"] : [];
    return new PDO("mysql:host={$key('host')};port={$key('port')};dbname={$key('database')}", $key('username'), $key('password'), $tls + [
        PDO::ATTR_EMULATE_PREPARES => false,
        PDO::ATTR_PERSISTENT => true,
        PDO::ATTR_TIMEOUT => 5,
    ]);
}

function transact(PDO $pdo): void
{
    $pdo->beginTransaction();
    $pdo->prepare('INSERT INTO orders (note) VALUES (?)')->execute(['php']);
    $pdo->commit();
}

while (($statement = fgets(STDIN)) !== false) {
    try {
        // Each request asks for its connection anew.
        trim($statement) === 'transact' ? transact(connect()) : connect()->exec($statement);
        echo "ok\n";
    } catch (PDOException $error) {
        echo json_encode($error->getMessage() . ': ' . $error->getPrevious()?->getMessage()), "\n";
    }
}
