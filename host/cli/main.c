#include <stdio.h>

int main(void) { return puts("tilesim " TS_VERSION) < 0; }
