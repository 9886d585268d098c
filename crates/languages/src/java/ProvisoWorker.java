import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.FileReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Duration;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The other half of a worker: loads probes and tests, and calls them. Given a file and a test, it runs only that. */
public final class ProvisoWorker {
    private static final int MAX_TEXT = 20_000;
    private static final Map<String, Class<?>> CLASSES = new HashMap<>();

    private ProvisoWorker() {}

    public static void main(String[] arguments) throws Exception {
        if (arguments.length == 2) {
            runTest(load(arguments[0]), arguments[1]);
            System.exit(0);
        }
        String mailbox = System.getenv("PROVISO_MAILBOX");
        try (BufferedReader requests = new BufferedReader(new FileReader(mailbox + "/requests"));
                PrintStream replies = new PrintStream(new FileOutputStream(mailbox + "/replies"), true)) {
            for (String line = requests.readLine(); line != null; line = requests.readLine()) {
                List<String> request = Arrays.stream(line.split(" ", -1)).map(ProvisoWorker::decoded).collect(Collectors.toList());
                replies.println(answer(request.iterator()).stream().map(ProvisoWorker::encoded).collect(Collectors.joining(" ")));
            }
        }
    }

    private static List<String> answer(Iterator<String> request) {
        String verb = request.next();
        try {
            Class<?> loaded = load(request.next());
            if (verb.equals("load")) {
                return Arrays.asList("ready");
            }
            if (verb.equals("test")) {
                runTest(loaded, request.next());
                return Arrays.asList("passed");
            }
            Method probe = loaded.getDeclaredMethod("probe", Iterator.class);
            probe.setAccessible(true);
            Object[] reply = (Object[]) probe.invoke(null, request);
            return Arrays.asList((String) reply[0], spelled(reply[1]));
        } catch (Exception | LinkageError thrown) {
            Throwable error = thrown instanceof InvocationTargetException ? thrown.getCause() : thrown;
            StringWriter stack = new StringWriter();
            error.printStackTrace(new PrintWriter(stack));
            return Arrays.asList(verb.equals("test") ? "failed" : "crashed", error.toString(), stack.toString());
        }
    }

    private static Class<?> load(String file) throws Exception {
        if (!CLASSES.containsKey(file)) {
            Path path = Paths.get(file);
            String text = new String(Files.readAllBytes(path), StandardCharsets.UTF_8);
            Matcher declared = Pattern.compile("(?m)^package ([\\w.]+);").matcher(text);
            String name = path.getFileName().toString().replace(".java", "");
            CLASSES.put(file, Class.forName(declared.find() ? declared.group(1) + "." + name : name));
        }
        return CLASSES.get(file);
    }

    /** After the methods that JUnit would call first. */
    private static void runTest(Class<?> tests, String name) throws Exception {
        Constructor<?> constructor = tests.getDeclaredConstructor();
        constructor.setAccessible(true);
        Object instance = constructor.newInstance();
        runHooks(tests, instance);
        Method test = tests.getDeclaredMethod(name);
        test.setAccessible(true);
        test.invoke(instance);
    }

    /** A base's come first. */
    private static void runHooks(Class<?> type, Object instance) throws Exception {
        if (type.getSuperclass() != null) {
            runHooks(type.getSuperclass(), instance);
        }
        for (Method method : type.getDeclaredMethods()) {
            if (Arrays.stream(method.getAnnotations()).anyMatch(it -> it.annotationType().getSimpleName().startsWith("Before"))) {
                method.setAccessible(true);
                method.invoke(instance);
            }
        }
    }

    private static String spelled(Object value) {
        if (value instanceof Enum) {
            return ((Enum<?>) value).name();
        } else if (value instanceof BigDecimal) {
            return ((BigDecimal) value).toPlainString();
        } else if (value instanceof Duration) {
            Duration lasting = (Duration) value;
            return BigDecimal.valueOf(lasting.getSeconds()).add(BigDecimal.valueOf(lasting.getNano(), 9)).toPlainString();
        } else if (value instanceof LocalTime) {
            return String.valueOf(((LocalTime) value).toSecondOfDay());
        } else if (value instanceof ZonedDateTime) {
            return ((ZonedDateTime) value).toInstant().toString();
        } else if (value instanceof OffsetDateTime) {
            return ((OffsetDateTime) value).toInstant().toString();
        }
        return String.valueOf(value);
    }

    private static String decoded(String text) {
        return new String(Base64.getDecoder().decode(text), StandardCharsets.UTF_8);
    }

    private static String encoded(String text) {
        return Base64.getEncoder().encodeToString(text.substring(0, Math.min(text.length(), MAX_TEXT)).getBytes(StandardCharsets.UTF_8));
    }
}
