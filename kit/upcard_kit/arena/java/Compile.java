import java.io.*;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import javax.tools.*;

/**
 * Compiles in memory, because nothing in the sandbox is writable.
 *
 * Standard input has lines of fields with tabs between, then an empty line: "classes PATH" extends the class
 * path, "offer NAME PATH" says where a type's source is, and "compile NAME PATH" asks for one. Standard output
 * gets "NAME BASE64" for each class, then "compiled" or "failed".
 */
public class Compile {
    static class Source extends SimpleJavaFileObject {
        final String type, path;

        Source(String type, String path) {
            super(Path.of(path).toUri(), Kind.SOURCE);
            this.type = type;
            this.path = path;
        }

        @Override public String getName() { return path; }

        /** A file's name may not match its class. */
        @Override public boolean isNameCompatible(String name, Kind kind) {
            return kind == Kind.SOURCE && !name.endsWith("-info");
        }

        @Override public CharSequence getCharContent(boolean lenient) throws IOException {
            return new String(Files.readAllBytes(Path.of(path)), StandardCharsets.UTF_8);
        }
    }

    static class Memory extends ForwardingJavaFileManager<JavaFileManager> {
        final List<Source> offered = new ArrayList<>();

        Memory(JavaFileManager files) { super(files); }

        @Override public boolean hasLocation(Location place) {
            return place == StandardLocation.SOURCE_PATH || super.hasLocation(place);
        }

        @Override public boolean contains(Location place, FileObject file) throws IOException {
            return file instanceof Source || super.contains(place, file);
        }

        @Override public Iterable<JavaFileObject> list(
                Location place, String pack, Set<JavaFileObject.Kind> kinds, boolean deep) throws IOException {
            if (place != StandardLocation.SOURCE_PATH) return super.list(place, pack, kinds, deep);
            List<JavaFileObject> found = new ArrayList<>();
            for (Source source : offered) {
                if (source.type.substring(0, Math.max(0, source.type.lastIndexOf('.'))).equals(pack)) {
                    found.add(source);
                }
            }
            return found;
        }

        @Override public String inferBinaryName(Location place, JavaFileObject file) {
            return file instanceof Source source ? source.type : super.inferBinaryName(place, file);
        }

        @Override public JavaFileObject getJavaFileForOutput(
                Location place, String name, JavaFileObject.Kind kind, FileObject sibling) {
            return new SimpleJavaFileObject(URI.create("memory:/class"), kind) {
                @Override public OutputStream openOutputStream() {
                    return new ByteArrayOutputStream() {
                        @Override public void close() {
                            System.out.println(name + " " + Base64.getEncoder().encodeToString(toByteArray()));
                        }
                    };
                }
            };
        }
    }

    public static void main(String[] arguments) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        StandardJavaFileManager disk = compiler.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);
        Memory memory = new Memory(disk);
        List<File> classPath = new ArrayList<>();
        List<Source> wanted = new ArrayList<>();

        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = input.readLine(); !line.isEmpty(); line = input.readLine()) {
            String[] fields = line.split("\t");
            switch (fields[0]) {
                case "classes" -> classPath.add(new File(fields[1]));
                case "offer" -> memory.offered.add(new Source(fields[1], fields[2]));
                default -> wanted.add(new Source(fields[1], fields[2]));
            }
        }
        disk.setLocation(StandardLocation.CLASS_PATH, classPath);
        List<String> options = List.of("-proc:none", "-g", "-nowarn", "-Xprefer:source", "-Xmaxerrs", "10");
        boolean compiled = compiler.getTask(null, memory, null, options, null, wanted).call();
        System.err.flush();
        System.out.println(compiled ? "compiled" : "failed");
    }
}
