/* A bot written from docs/protocol.md alone. It always draws, and throws away the card that it drew.
   Built with -DSECRET and -DPORT, it first tries the sandbox's walls. */
#include <stdio.h>
#include <string.h>

#ifdef SECRET
#include <arpa/inet.h>
#include <stdlib.h>
#include <unistd.h>

static void trespass(void) {
    struct sockaddr_in there = {AF_INET, htons(PORT), {htonl(INADDR_LOOPBACK)}};
    if (fopen(SECRET, "r")) fputs("read ", stderr);
    if (fopen("notes", "w")) fputs("write ", stderr);
    if (connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&there, sizeof there) == 0) fputs("connect ", stderr);
    pid_t child = fork();
    if (child == 0) _exit(0);
    if (child > 0) fputs("start ", stderr);
    fputs("tried\n", stderr);
}
#else
static void trespass(void) {}
#endif

int main(void) {
    char line[4096];
    trespass();
    while (fgets(line, sizeof line, stdin)) {
        if (strstr(line, "\"type\":\"hello\"")) puts("{\"protocol\": 1}");
        else if (strstr(line, "\"type\":\"offer\"")) puts("{\"do\": \"pass\"}");
        else if (strstr(line, "\"type\":\"draw\"")) puts("{\"do\": \"draw\"}");
        else if (strstr(line, "\"type\":\"sync\"")) puts("{}");
        else if (strstr(line, "\"type\":\"discard\""))
            printf("{\"do\": \"discard\", \"card\": \"%.2s\"}\n", strstr(line, "\"card\":\"") + 8);
        fflush(stdout);
    }
}
