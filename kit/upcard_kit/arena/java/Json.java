package upcard;

import java.util.*;

/** Reads the referee's messages, whose strings have no escapes and which have no spaces. */
final class Json {
    private final String text;
    private int at;

    private Json(String text) { this.text = text; }

    static Map<?, ?> read(String line) { return (Map<?, ?>) new Json(line).value(); }

    private Object value() {
        int start = at;
        char first = text.charAt(at++);
        if (first == '"') {
            at = text.indexOf('"', at) + 1;
            return text.substring(start + 1, at - 1);
        }
        if (first == '[') {
            List<Object> items = new ArrayList<>();
            while (!closes(']')) items.add(value());
            return items;
        }
        if (first == '{') {
            Map<Object, Object> fields = new HashMap<>();
            while (!closes('}')) {
                Object name = value();
                at++;
                fields.put(name, value());
            }
            return fields;
        }
        while (",]}".indexOf(text.charAt(at)) < 0) at++;
        return switch (first) {
            case 'n' -> null;
            case 't', 'f' -> first == 't';
            default -> (Object) Double.valueOf(text.substring(start, at));
        };
    }

    private boolean closes(char bracket) {
        char next = text.charAt(at);
        if (next == ',' || next == bracket) at++;
        return next == bracket;
    }
}
