import SceneModel

/// The uniforms that the Ghostty terminal adds to Shadertoy's. Each is a parameter.
enum Ghostty {
    /// A cursor is its top left corner, its width and its height, in pixels. Here it has just jumped up and to the right.
    private static let uniforms: KeyValuePairs<String, [Double]> = [
        "vec4 iCurrentCursor": [110, 70, 10, 20], "vec4 iPreviousCursor": [20, 35, 10, 20],
        "vec4 iCurrentCursorColor": [1, 1, 1, 1], "vec4 iPreviousCursorColor": [1, 1, 1, 1],
        "float iTimeCursorChange": [0],
        "int iCurrentCursorStyle": [0], "int iPreviousCursorStyle": [0], "int iCursorVisible": [1], "int iFocus": [1],
        "float iTimeFocus": [0], "vec3 iBackgroundColor": [0.16, 0.17, 0.2], "vec3 iForegroundColor": [1, 1, 1],
        "vec3 iCursorColor": [1, 1, 1], "vec3 iCursorText": [0, 0, 0], "vec3 iSelectionForegroundColor": [0, 0, 0],
        "vec3 iSelectionBackgroundColor": [1, 1, 1],
    ]
    private static let cursorStyles = ["BLOCK", "BLOCK_HOLLOW", "BAR", "UNDERLINE", "LOCK"].map { "CURSORSTYLE_" + $0 }

    /// For those of these names that it has.
    static func declarations(of wanted: Set<String>) -> String {
        let used = uniforms.filter { wanted.contains(String($0.key.split(separator: " ")[1])) }
        let styles = cursorStyles.enumerated().filter { wanted.contains($1) }.map { "const int \($1) = \($0);" }
        return used.map {
            "uniform \($0) = \($0.split(separator: " ")[0])(\($1.map(\.compact).joined(separator: ", ")));\n"
        }.joined()
            + styles.joined() + (wanted.contains("iPalette") ? "uniform vec3 iPalette[256];" : "")
    }
}
