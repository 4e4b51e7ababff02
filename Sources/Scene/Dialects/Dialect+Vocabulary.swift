extension Dialect {
    /// What its host offers, for an editor: one declaration to a line, each with a comment.
    package var vocabulary: String {
        switch self {
        case .plain:
            """
            uniform vec2 u_resolution; // The size of the target, in pixels.
            uniform float u_time; // Seconds since the start.
            uniform float u_delta; // Seconds since the last frame.
            uniform int u_frame; // Frames since the start.
            uniform vec2 u_mouse; // The pointer, in pixels from the bottom left.
            uniform vec4 u_date; // Year, month, day, and seconds since midnight.
            uniform sampler2D u_tex0; // An input. Give it with --input u_tex0=FILE.
            uniform vec2 u_tex0Resolution; // The size of u_tex0, in pixels.
            uniform sampler2D u_buffer0; // What the code under #ifdef BUFFER_0 draws.
            uniform sampler2D u_doubleBuffer0; // What the code under #ifdef DOUBLE_BUFFER_0 draws; there, its last frame.
            uniform sampler2D u_scene; // The model's picture, under #ifdef POSTPROCESSING.
            uniform sampler2D u_sceneDepth; // The depth of the model's picture.
            uniform vec3 u_camera; // Where the camera is.
            uniform vec3 u_light; // Where the light is.
            uniform vec3 u_lightColor; // The colour of the light.
            uniform sampler2D u_lightShadowMap; // Depths as the light sees them.
            uniform mat4 u_lightMatrix; // From the model to the shadow map.
            uniform samplerCube u_cubeMap; // The environment.
            uniform mat4 u_modelMatrix; // From the model to the world.
            uniform mat4 u_viewMatrix; // From the world to the camera.
            uniform mat4 u_projectionMatrix; // From the camera to clip space.
            uniform mat4 u_modelViewProjectionMatrix; // From the model to clip space.
            uniform mat3 u_normalMatrix; // Turns a normal as the camera sees it.
            in vec2 v_texcoord; // From 0 to 1 across the frame, or a model's texture coordinates.
            in vec4 v_position; // The position on a model.
            in vec3 v_normal; // A model's normal.
            in vec4 v_color; // A model's vertex colour.
            """
        case .sandbox:
            """
            uniform vec2 resolution; // The size of the frame, in pixels.
            uniform float time; // Seconds since the start.
            uniform vec2 mouse; // The pointer, from 0 to 1.
            uniform sampler2D backbuffer; // The last frame.
            uniform vec2 surfaceSize; // The size of the view that surfacePosition spans.
            in vec2 surfacePosition; // This pixel, about the centre of the view.
            """
        case .shadertoy:
            """
            uniform vec3 iResolution; // The size of the target in pixels, and 1.
            uniform float iTime; // Seconds since the start.
            uniform float iTimeDelta; // Seconds since the last frame.
            uniform float iFrameRate; // Frames a second.
            uniform int iFrame; // Frames since the start.
            uniform vec4 iMouse; // xy is where the pointer was last held, and zw where it went down, in pixels.
            uniform vec4 iDate; // Year, month from 0, day, and seconds since midnight.
            uniform float iSampleRate; // Of sound: 44100.
            uniform float iChannelTime[4]; // Seconds into each channel's sound or video.
            uniform vec3 iChannelResolution[4]; // The size of each channel, in pixels.
            uniform sampler2D iChannel0; // An input or a buffer.
            uniform sampler2D iChannel1; // An input or a buffer.
            uniform sampler2D iChannel2; // An input or a buffer.
            uniform sampler2D iChannel3; // An input or a buffer.
            """
        case .isf:
            """
            uniform vec2 RENDERSIZE; // The size of the target, in pixels.
            uniform float TIME; // Seconds since the start.
            uniform float TIMEDELTA; // Seconds since the last frame.
            uniform int FRAMEINDEX; // Frames since the start.
            uniform int PASSINDEX; // Which of the header's passes this is, from 0.
            uniform vec4 DATE; // Year, month, day, and seconds since midnight.
            in vec2 isf_FragNormCoord; // This pixel, from 0 to 1.
            vec2 IMG_SIZE(sampler2D image); // In pixels.
            vec4 IMG_PIXEL(sampler2D image, vec2 pixel); // Its colour at a position in pixels.
            vec4 IMG_NORM_PIXEL(sampler2D image, vec2 position); // Its colour at a position from 0 to 1.
            vec4 IMG_THIS_PIXEL(sampler2D image); // Its colour at this pixel.
            vec4 IMG_THIS_NORM_PIXEL(sampler2D image); // Its colour at this pixel.
            """
        case .spritekit:
            """
            uniform sampler2D u_texture; // The sprite's picture, premultiplied.
            uniform float u_time; // Seconds since the start.
            uniform vec2 u_sprite_size; // In pixels.
            in vec2 v_tex_coord; // This pixel, from 0 to 1.
            vec4 SKDefaultShading(); // The sprite's colour at this pixel.
            """
        case .bonzomatic:
            """
            uniform vec2 v2Resolution; // The size of the frame, in pixels.
            uniform float fGlobalTime; // Seconds since the start.
            uniform float fFrameTime; // Seconds since the last frame.
            uniform sampler1D texFFT; // The spectrum, from 0 to 22,050 Hz.
            uniform sampler1D texFFTSmoothed; // The spectrum, smoothed over time.
            uniform sampler1D texFFTIntegrated; // The spectrum, added up over time.
            uniform sampler2D texPreviousFrame; // The last frame.
            """
        case .retroarch:
            """
            uniform sampler2D Texture; // The game's picture.
            uniform vec2 TextureSize; // The size of that texture, in pixels.
            uniform vec2 InputSize; // The size of the picture within it.
            uniform vec2 OutputSize; // The size of the frame.
            uniform int FrameCount; // Frames since the start.
            uniform mat4 MVPMatrix; // From VertexCoord to clip space.
            """
        case .flutter: "vec2 FlutterFragCoord(); // This pixel, from the top left."
        case .twigl:
            """
            uniform vec2 r; // The size of the frame, in pixels.
            uniform vec2 m; // The pointer, from 0 to 1.
            uniform float t; // Seconds since the start.
            uniform float f; // Frames since the start.
            uniform sampler2D b; // The last frame.
            in vec4 FC; // gl_FragCoord.
            out vec4 o; // This pixel's colour.
            vec3 hsv(float hue, float saturation, float value); // As red, green and blue.
            mat2 rotate2D(float angle); // In radians.
            mat3 rotate3D(float angle, vec3 axis); // In radians.
            float snoise2D(vec2 place); // Simplex noise, from -1 to 1.
            float snoise3D(vec3 place); // Simplex noise, from -1 to 1.
            float snoise4D(vec4 place); // Simplex noise, from -1 to 1.
            float fsnoise(vec2 place); // A sine hash, from 0 to 1.
            """
        case .transition:
            """
            uniform float progress; // From 0 to 1.
            uniform float ratio; // Width over height.
            vec4 getFromColor(vec2 uv); // The picture that is left.
            vec4 getToColor(vec2 uv); // The picture that is arrived at.
            """
        }
    }
}
