// A Gin Rummy bot to make your own. Change one thing, then see whether it helped:
//
//     upcard duel Bot.java house:simple --games 1000
//
// Hand in this file as it is, a zip of sources, or a jar with a Main-Class. It speaks the protocol
// (docs/protocol.md): JSON Lines on standard input and output. System.out goes to your bot's log.
import java.io.*;
import java.util.*;
import java.util.regex.*;

class Bot {
    static final String RANKS = "A23456789TJQK";

    // Try another value with `upcard duel Bot.java,caution=3 Bot.java`, or search with `upcard tune`.
    double caution = 0;

    List<String> hand = new ArrayList<>();
    int knockLimit;

    /** Take the face-up card? */
    boolean takeDiscard(String card) {
        // Idea: an ace or a two that does not meld is still worth taking if it lets you knock.
        List<String> with = new ArrayList<>(hand);
        with.add(card);
        return deadwood(with) < deadwood(hand) + value(card);
    }

    /** Which of the 11 cards to give up: any but the one just taken. */
    String discard(String taken) {
        // Idea: keep pairs, and avoid the neighbours of the cards that your opponent took.
        Comparator<String> cost = Comparator.comparingInt(card -> deadwood(without(hand, List.of(card))));
        return Collections.min(without(hand, List.of(taken)), cost);
    }

    /** Asked only when the ten cards left allow a knock. */
    boolean knock() {
        // Idea: gin and undercuts earn a bonus, so it can pay to wait. When?
        return deadwood(hand) <= Math.max(knockLimit - caution, 0);
    }

    static int rank(String card) { return RANKS.indexOf(card.charAt(0)); }

    static int value(String card) { return Math.min(rank(card) + 1, 10); }

    static List<String> without(List<String> cards, List<String> gone) {
        List<String> left = new ArrayList<>(cards);
        left.removeAll(gone);
        return left;
    }

    /** The least deadwood. The lowest card is deadwood, or starts a run, or is in a set. */
    static int deadwood(List<String> cards) {
        if (cards.isEmpty()) return 0;
        String first = Collections.min(cards, Comparator.comparingInt(Bot::rank));
        List<String> rest = without(cards, List.of(first));
        int least = value(first) + deadwood(rest);

        List<String> same = rest.stream().filter(card -> rank(card) == rank(first)).toList();
        if (same.size() >= 2) least = Math.min(least, deadwood(without(rest, same)));
        for (String spare : same.size() == 3 ? same : List.<String>of()) {
            least = Math.min(least, deadwood(without(rest, without(same, List.of(spare)))));
        }
        List<String> run = new ArrayList<>();
        for (int next = rank(first) + 1; next < 13; next++) {
            String card = RANKS.charAt(next) + first.substring(1);
            if (!rest.contains(card)) break;
            run.add(card);
            if (run.size() >= 2) least = Math.min(least, deadwood(without(rest, run)));
        }
        return least;
    }

    /** The reply to a message, or null if it needs none. */
    String handle(String message) {
        String card = field(message, "card");
        switch (field(message, "type")) {
            case "hello":
                if (!field(message, "caution").isEmpty()) caution = Double.parseDouble(field(message, "caution"));
                // Naming the parameters lets Upcard refuse one that is mistyped.
                return "{\"protocol\": 1, \"parameters\": [\"caution\"]}";
            case "sync": return "{}";
            case "offer": return "{\"do\": \"%s\"}".formatted(takeDiscard(card) ? "take" : "pass");
            case "draw": return "{\"do\": \"%s\"}".formatted(takeDiscard(card) ? "take" : "draw");
            case "deal":
                hand = new ArrayList<>(List.of(field(message, "hand").split(",")));
                knockLimit = Integer.parseInt(field(message, "knock_limit"));
                return null;
            case "discard":
                hand.add(card);
                String chosen = discard(field(message, "source").equals("pile") ? card : "");
                hand.remove(chosen);
                String move = deadwood(hand) <= knockLimit && knock() ? "knock" : "discard";
                return "{\"do\": \"%s\", \"card\": \"%s\"}".formatted(move, chosen);
            default: return null;
        }
    }

    /** A string, a number or a flat list from a message. For more than that, bundle a JSON library. */
    static String field(String message, String name) {
        Matcher found = Pattern.compile('"' + name + "\":(\\[[^]]*|[^,}]*)").matcher(message);
        return found.find() ? found.group(1).replace("\"", "").replace("[", "") : "";
    }

    public static void main(String[] arguments) throws IOException {
        PrintStream replies = System.out;
        System.setOut(System.err);
        Bot bot = new Bot();
        BufferedReader messages = new BufferedReader(new InputStreamReader(System.in));
        for (String message; (message = messages.readLine()) != null; ) {
            String reply = bot.handle(message);
            if (reply != null) replies.println(reply);
        }
    }
}
