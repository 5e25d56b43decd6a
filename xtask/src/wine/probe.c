/* A Windows program that prints the input that it receives, one event a line.
 *
 *     probe.exe X Y WIDTH HEIGHT
 *
 * Its window is red, and turns green at a click.
 */
#include <windows.h>
#include <stdio.h>
#include <stdlib.h>

static COLORREF colour = RGB(255, 0, 0);

static LRESULT CALLBACK handle(HWND window, UINT message, WPARAM w, LPARAM l) {
    short x = (short)LOWORD(l), y = (short)HIWORD(l);
    switch (message) {
    case WM_LBUTTONDOWN:
        colour = RGB(0, 255, 0);
        InvalidateRect(window, NULL, TRUE);
        printf("press %d,%d\n", x, y);
        return 0;
    case WM_LBUTTONUP: printf("release %d,%d\n", x, y); return 0;
    case WM_RBUTTONUP: printf("right %d,%d\n", x, y); return 0;
    case WM_MOUSEWHEEL: printf("wheel %d\n", GET_WHEEL_DELTA_WPARAM(w)); return 0;
    case WM_CHAR: printf("char %u\n", (unsigned)w); return 0;
    case WM_KEYDOWN: if (w != VK_PACKET) printf("down %u\n", (unsigned)w); return 0;
    case WM_KEYUP: if (w != VK_PACKET && w != VK_NONAME) printf("up %u\n", (unsigned)w); return 0;
    case WM_ERASEBKGND: {
        RECT all;
        GetClientRect(window, &all);
        SetDCBrushColor((HDC)w, colour);
        return FillRect((HDC)w, &all, GetStockObject(DC_BRUSH));
    }
    case WM_DESTROY: PostQuitMessage(0); return 0;
    }
    return DefWindowProcW(window, message, w, l);
}

int main(int count, char **arguments) {
    if (count != 5) return 2;
    setvbuf(stdout, NULL, _IONBF, 0);
    WNDCLASSW kind = {.lpfnWndProc = handle, .lpszClassName = L"probe", .hCursor = LoadCursor(NULL, IDC_ARROW)};
    RegisterClassW(&kind);
    HWND window = CreateWindowW(L"probe", L"probe", WS_POPUP | WS_VISIBLE, atoi(arguments[1]),
        atoi(arguments[2]), atoi(arguments[3]), atoi(arguments[4]), NULL, NULL, NULL, NULL);
    UpdateWindow(window);
    puts("ready");
    MSG message;
    while (GetMessageW(&message, NULL, 0, 0) > 0) {
        TranslateMessage(&message);
        DispatchMessageW(&message);
    }
    return 0;
}
