package upcard;

import java.io.*;
import java.lang.reflect.*;
import java.util.*;

/**
 * Drives an entry to the EAAI-2021 Gin Rummy challenge, making each call in the order of their referee.
 * Their framework is not ours to ship and may be in any package, so all of it is reached by reflection.
 */
public final class EaaiAdapter {
    private static final int ME = 0, OPPONENT = 1;

    private final Object player;
    private final Map<String, Method> methods = new HashMap<>();
    /** The framework's own 52 objects, which entries compare by identity. */
    private final Map<String, Object> cards = new HashMap<>();
    private final Class<?> cardClass;
    private final ArrayList<Object> held = new ArrayList<>();

    private EaaiAdapter(String className) throws ReflectiveOperationException {
        Class<?> entry = Class.forName(className);
        for (Method method : playerInterface(entry).getMethods()) {
            method.setAccessible(true);
            methods.put(method.getName(), method);
        }
        cardClass = methods.get("getDiscard").getReturnType();
        Method getCard = cardClass.getDeclaredMethod("getCard", int.class);
        getCard.setAccessible(true);
        for (int id = 0; id < 52; id++) {
            Object card = getCard.invoke(null, id);
            cards.put(card.toString(), card);
        }
        Constructor<?> constructor;
        try {
            constructor = entry.getDeclaredConstructor();
        } catch (NoSuchMethodException missing) {
            throw new InstantiationException(className + " needs a constructor that takes no arguments. "
                + "Add one, or choose a class that extends it and passes the arguments");
        }
        constructor.setAccessible(true);
        player = constructor.newInstance();
    }

    private static Class<?> playerInterface(Class<?> type) {
        if (type == null || type.isInterface() && type.getSimpleName().equals("GinRummyPlayer")) return type;
        for (Class<?> each : type.getInterfaces()) {
            if (playerInterface(each) != null) return playerInterface(each);
        }
        return playerInterface(type.getSuperclass());
    }

    public static void main(String[] arguments) throws Throwable {
        BufferedReader questions = new BufferedReader(new InputStreamReader(System.in));
        PrintStream answers = System.out;
        System.setIn(InputStream.nullInputStream());
        System.setOut(System.err);
        try {
            EaaiAdapter adapter = new EaaiAdapter(arguments[0]);
            for (String line; (line = questions.readLine()) != null; ) {
                String reply = adapter.handle(Json.read(line));
                if (reply != null) answers.println(reply);
            }
        } catch (Throwable thrown) {
            while (thrown.getCause() != null && thrown.getMessage() == null) thrown = thrown.getCause();
            thrown.printStackTrace();
            System.exit(1); // Or a thread of the entry's could keep the JVM waiting.
        }
    }

    private String handle(Map<?, ?> message) throws ReflectiveOperationException {
        Object card = cards.get(message.get("card"));
        switch ((String) message.get("type")) {
            case "hello": return "{\"protocol\":1}";
            case "sync": return "{}";
            case "offer": return "{\"do\":\"" + (wants(card) ? "take" : "pass") + "\"}";
            case "draw": return "{\"do\":\"" + (wants(card) ? "take" : "draw") + "\"}";
            case "discard": return discard(card);
            case "deal": deal(message); break;
            case "opponent": opponent((String) message.get("do"), card); break;
            case "result": result(message); break;
            default: break;
        }
        return null;
    }

    private void deal(Map<?, ?> message) throws ReflectiveOperationException {
        held.clear();
        held.addAll(cardsOf(message.get("hand")));
        Object[] hand = held.toArray((Object[]) Array.newInstance(cardClass, 0));
        call("startGame", ME, (Boolean) message.get("dealer") ? OPPONENT : ME, hand);
    }

    private boolean wants(Object card) throws ReflectiveOperationException {
        return (Boolean) call("willDrawFaceUpCard", card);
    }

    private void opponent(String move, Object card) throws ReflectiveOperationException {
        if (move.equals("take") || move.equals("draw")) call("reportDraw", OPPONENT, card);
        if (move.equals("discard") || move.equals("knock")) call("reportDiscard", OPPONENT, card);
    }

    private String discard(Object drawn) throws ReflectiveOperationException {
        held.add(drawn);
        call("reportDraw", ME, drawn);
        Object card = call("getDiscard");
        if (card == null) throw new IllegalStateException("getDiscard() returned null");
        held.remove(cards.get(card.toString()));
        call("reportDiscard", ME, card);
        Object melds = call("getFinalMelds");
        if (melds == null) return "{\"do\":\"discard\",\"card\":\"" + card + "\"}";
        String quoted = melds.toString().replaceAll("\\w+", "\"$0\"");
        return "{\"do\":\"knock\",\"card\":\"" + card + "\",\"melds\":" + quoted + "}";
    }

    private void result(Map<?, ?> message) throws ReflectiveOperationException {
        Map<?, ?>[] spreads = {(Map<?, ?>) message.get("you"), (Map<?, ?>) message.get("opponent")};
        if (message.get("knocker") != null) {
            int knocker = message.get("knocker").equals("you") ? ME : OPPONENT, defender = 1 - knocker;
            call("reportFinalMelds", knocker, meldsOf(spreads[knocker]));
            // It is asked, as it expects to be. But the melds that stand are the best, which Upcard finds.
            if (defender == ME) call("getFinalMelds");
            call("reportFinalMelds", defender, meldsOf(spreads[defender]));
            ArrayList<ArrayList<Object>> growing = meldsOf(spreads[knocker]);
            for (Object each : (List<?>) spreads[defender].get("lay_offs")) {
                Object card = cards.get(((Map<?, ?>) each).get("card"));
                ArrayList<Object> meld = growing.get(((Double) ((Map<?, ?>) each).get("meld")).intValue());
                call("reportLayoff", defender, card, new ArrayList<>(meld));
                meld.add(card);
            }
        }
        call("reportFinalHand", ME, new ArrayList<>(held));
        call("reportFinalHand", OPPONENT, handOf(spreads[OPPONENT]));
        int[] scores = ((List<?>) message.get("scores")).stream().mapToInt(n -> ((Double) n).intValue()).toArray();
        call("reportScores", (Object) scores);
    }

    private ArrayList<Object> cardsOf(Object names) {
        ArrayList<Object> found = new ArrayList<>();
        for (Object name : (List<?>) names) found.add(cards.get(name));
        return found;
    }

    private ArrayList<ArrayList<Object>> meldsOf(Map<?, ?> spread) {
        ArrayList<ArrayList<Object>> melds = new ArrayList<>();
        for (Object meld : (List<?>) spread.get("melds")) melds.add(cardsOf(meld));
        return melds;
    }

    private ArrayList<Object> handOf(Map<?, ?> spread) {
        ArrayList<Object> hand = cardsOf(spread.get("deadwood_cards"));
        meldsOf(spread).forEach(hand::addAll);
        for (Object each : (List<?>) spread.get("lay_offs")) hand.add(cards.get(((Map<?, ?>) each).get("card")));
        return hand;
    }

    /** Early versions of the interface lack some reports. */
    private Object call(String name, Object... arguments) throws ReflectiveOperationException {
        return methods.containsKey(name) ? methods.get(name).invoke(player, arguments) : null;
    }
}
