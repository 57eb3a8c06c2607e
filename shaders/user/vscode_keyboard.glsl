// What the VS Code extension's #iKeyboard gives a shader. The host adds letters, digits and F keys.

uniform sampler2D iKeyboard;

bool fx_keyState(int key, int row) {
    return texelFetch(iKeyboard, ivec2(key, row), 0).r > 0.5;
}

bool isKeyDown(int key) { return fx_keyState(key, 0); }
bool isKeyPressed(int key) { return fx_keyState(key, 1); }
bool isKeyToggled(int key) { return fx_keyState(key, 2); }
bool isKeyReleased(int key) { return fx_keyState(key, 3); }

// A browser's key codes, by the extension's names.
const int Key_Backspace = 8, Key_Tab = 9, Key_Enter = 13, Key_Shift = 16, Key_Ctrl = 17, Key_Alt = 18,
    Key_Pause = 19, Key_Caps = 20, Key_Escape = 27, Key_Space = 32, Key_PageUp = 33, Key_PageDown = 34,
    Key_End = 35, Key_Home = 36, Key_LeftArrow = 37, Key_UpArrow = 38, Key_RightArrow = 39, Key_DownArrow = 40,
    Key_Insert = 45, Key_Delete = 46, Key_LeftWindow = 91, Key_RightWindows = 92, Key_Select = 93,
    Key_NumpadMultiply = 106, Key_NumpadAdd = 107, Key_NumpadSubtract = 109, Key_NumpadPeriod = 110,
    Key_NumpadDivide = 111, Key_NumLock = 144, Key_ScrollLock = 145, Key_SemiColon = 186, Key_Equal = 187,
    Key_Comma = 188, Key_Dash = 189, Key_Period = 190, Key_ForwardSlash = 191, Key_GraveAccent = 192,
    Key_OpenBracket = 219, Key_BackSlash = 220, Key_CloseBraket = 221, Key_SingleQuote = 222;
