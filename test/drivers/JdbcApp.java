import com.zaxxer.hikari.HikariDataSource;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;

/** Writes a row through HikariCP for each line of input, as test/internal/harness/drivers.go asks. */
public class JdbcApp {
    public static void main(String[] args) throws Exception {
        var binding = Path.of(System.getenv("BINDING"));
        var pool = new HikariDataSource();
        pool.setJdbcUrl(Files.readString(binding.resolve("uri-mariadb-jdbc")));
        pool.setUsername(Files.readString(binding.resolve("username")));
        pool.setPassword(Files.readString(binding.resolve("password")));
        pool.addDataSourceProperty("socketTimeout", "30000");
        pool.addDataSourceProperty("useServerPrepStmts", "true");

        var input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            try (var connection = pool.getConnection(); var statement = connection.createStatement()) {
                if (line.equals("transact")) {
                    transact(connection);
                } else {
                    statement.execute(line);
                }
                System.out.println("ok");
            } catch (SQLException error) {
                System.out.println(error.toString().replace('\n', ' '));
            }
        }
    }

    /** The pool turns autocommit on again when it gets the connection back. */
    static void transact(Connection connection) throws SQLException {
        connection.setAutoCommit(false);
        try (var insert = connection.prepareStatement("INSERT INTO orders (note) VALUES (?)")) {
            insert.setString(1, "jdbc");
            insert.execute();
        }
        connection.commit();
    }
}
