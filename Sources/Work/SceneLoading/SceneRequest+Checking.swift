import Diagnostics
import Dialects

extension SceneRequest {
    /// All that loading it has to say. A vertex or compute shader is no scene, and is compiled by itself.
    package func diagnostics() -> [Diagnostic] {
        let files = Scene.newFiles()
        do { return try Scene(self, files: files).warnings } catch {
            guard let shader = files.sources[name].flatMap(LooseShader.init) else { return Diagnostic(error).all }
            do { try shader.compile(files: files) } catch { return Diagnostic(error).all }
            return []
        }
    }
}
