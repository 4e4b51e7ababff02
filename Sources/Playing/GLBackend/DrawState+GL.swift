import CGL
import SceneModel

extension DrawState {
    /// Sets every piece of state that a draw depends on, so that none leaks from one draw to the next.
    func apply(hasDepth: Bool) {
        func set(_ capability: Int32, _ isOn: Bool) { (isOn ? glEnable : glDisable)(GLenum(capability)) }
        set(GL_CULL_FACE, cull != .none)
        glCullFace(GLenum(cull == .front ? GL_FRONT : GL_BACK))
        set(GL_BLEND, blend != .replace)
        let keep = GLenum(blend == .add ? GL_ONE : GL_ONE_MINUS_SRC_ALPHA)
        glBlendFuncSeparate(
            GLenum(blend.weighsColour ? GL_SRC_ALPHA : GL_ONE), keep,
            GLenum(blend == .sourceAlpha ? GL_SRC_ALPHA : GL_ONE), keep)
        let mask: GLboolean = writesColour ? 1 : 0
        glColorMask(mask, mask, mask, mask)
        set(GL_DEPTH_TEST, hasDepth)
        glDepthFunc(depthTest.function)
        glDepthMask(writesDepth ? 1 : 0)
        set(GL_STENCIL_TEST, hasDepth)
        glStencilFunc(stencilTest.function, GLint(stencilValue), 0xFF)
        let write =
            switch stencilWrite {
            case .keep: GL_KEEP
            case .replace: GL_REPLACE
            case .increment: GL_INCR
            case .invert: GL_INVERT
            }
        glStencilOp(GLenum(GL_KEEP), GLenum(GL_KEEP), GLenum(write))
    }
}

extension DrawState.Test {
    fileprivate var function: GLenum {
        switch self {
        case .always: GLenum(GL_ALWAYS)
        case .never: GLenum(GL_NEVER)
        case .less: GLenum(GL_LESS)
        case .lessOrEqual: GLenum(GL_LEQUAL)
        case .equal: GLenum(GL_EQUAL)
        case .notEqual: GLenum(GL_NOTEQUAL)
        case .greater: GLenum(GL_GREATER)
        case .greaterOrEqual: GLenum(GL_GEQUAL)
        }
    }
}
