import CGL
import SceneModel

struct GLMesh {
    let mesh: Mesh
    let vertexCount: Int
    private let indexCount: Int
    private var array: GLuint = 0
    private var buffers: [GLuint] = [0, 0]

    init(_ mesh: Mesh) {
        self.mesh = mesh
        let vertices = mesh.vertices
        let indices = mesh.indices
        let stride = MemoryLayout<Mesh.Vertex>.stride
        vertexCount = vertices.count
        indexCount = indices.count
        glCreateBuffers(2, &buffers)
        glNamedBufferStorage(buffers[0], vertices.count * stride, vertices, 0)
        glNamedBufferStorage(buffers[1], indices.count * 4, indices, 0)
        glCreateVertexArrays(1, &array)
        glVertexArrayVertexBuffer(array, 0, buffers[0], 0, GLsizei(stride))
        glVertexArrayElementBuffer(array, buffers[1])
        for location in Mesh.attributes.indices.map(GLuint.init) {
            glEnableVertexArrayAttrib(array, location)
            glVertexArrayAttribFormat(array, location, 4, GLenum(GL_FLOAT), 0, 16 * location)
            glVertexArrayAttribBinding(array, location, 0)
        }
    }

    func drawTriangles(instances: Int) {
        glBindVertexArray(array)
        glDrawElementsInstanced(
            GLenum(GL_TRIANGLES), GLsizei(indexCount), GLenum(GL_UNSIGNED_INT), nil, GLsizei(instances))
    }

    func drawPoints() {
        glBindVertexArray(array)
        glDrawArrays(GLenum(GL_POINTS), 0, GLsizei(vertexCount))
    }

    func delete() {
        glDeleteVertexArrays(1, [array])
        glDeleteBuffers(2, buffers)
    }
}
