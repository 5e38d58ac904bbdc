// This program writes a row through database/sql's pool for each line of input, as test/internal/harness/drivers.go asks.
package main

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/go-sql-driver/mysql"
)

func main() {
	pool, err := open()
	if err != nil {
		log.Fatal(err)
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if err := run(context.Background(), pool, lines.Text()); err != nil {
			fmt.Printf("%q\n", err)
		} else {
			fmt.Println("ok")
		}
	}
}

func run(ctx context.Context, pool *sql.DB, statement string) error {
	if statement != "transact" {
		_, err := pool.ExecContext(ctx, statement)
		return err
	}
	transaction, err := pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if _, err := transaction.ExecContext(ctx, "INSERT INTO orders (note) VALUES (?)", "go"); err != nil {
		return errors.Join(err, transaction.Rollback())
	}
	return transaction.Commit()
}

func open() (*sql.DB, error) {
	binding := map[string]string{}
	for _, key := range []string{"host", "port", "database", "username", "password", "ca.crt"} {
		value, err := os.ReadFile(filepath.Join(os.Getenv("BINDING"), key))
		if err != nil && key != "ca.crt" {
			return nil, err
		}
		binding[key] = string(value)
	}
	if binding["ca.crt"] == "" {
		address := net.JoinHostPort(binding["host"], binding["port"])
		return sql.Open("mysql", fmt.Sprintf("%s:%s@tcp(%s)/%s?timeout=5s&readTimeout=30s", binding["username"], binding["password"], address, binding["database"]))
	}
	config := mysql.NewConfig()
	config.Net, config.Addr = "tcp", net.JoinHostPort(binding["host"], binding["port"])
	config.User, config.Passwd, config.DBName = binding["username"], binding["password"], binding["database"]
	config.Timeout, config.ReadTimeout = 5*time.Second, 30*time.Second
	config.TLS = &tls.Config{ServerName: binding["host"], RootCAs: x509.NewCertPool()}
	config.TLS.RootCAs.AppendCertsFromPEM([]byte(binding["ca.crt"]))
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}
