# Scenes for tools/surveys/attach. The variable SCENE chooses one: flat, solid or glow.
extends Node

var turning

func _ready():
	if OS.get_environment("SCENE") == "flat":
		add_flat()
	else:
		add_solid(OS.get_environment("SCENE") == "glow")

func _process(step):
	if turning is Spatial:
		turning.rotate_y(step)
	else:
		turning.rotate(step)

func add_flat():
	var shader = Shader.new()
	shader.code = "shader_type canvas_item; void fragment() { COLOR = vec4(UV, 0.5 + 0.5 * sin(TIME + 9.0 * UV.x), 1.0); }"
	var back = ColorRect.new()
	back.rect_size = Vector2(500, 300)
	back.material = ShaderMaterial.new()
	back.material.shader = shader
	add_child(back)
	turning = Polygon2D.new()
	turning.polygon = PoolVector2Array([Vector2(-90, -60), Vector2(120, 0), Vector2(0, 110)])
	turning.color = Color(1, 0.6, 0.1, 0.7)
	turning.position = Vector2(320, 200)
	add_child(turning)
	var button = Button.new()
	button.text = "A button with some text"
	add_child(button)

func add_solid(glows):
	var camera = Camera.new()
	add_child(camera)
	camera.look_at_from_position(Vector3(0, 3, 6), Vector3.ZERO, Vector3.UP)
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color(0.2, 0.3, 0.5)
	camera.environment.ambient_light_color = Color(0.2, 0.2, 0.2)
	camera.environment.glow_enabled = glows
	camera.environment.glow_bloom = 0.5
	var light = DirectionalLight.new()
	light.shadow_enabled = true
	light.rotation_degrees = Vector3(-50, 30, 0)
	add_child(light)
	turning = Spatial.new()
	add_child(turning)
	var meshes = [CubeMesh.new(), SphereMesh.new(), CylinderMesh.new(), PlaneMesh.new()]
	meshes[3].size = Vector2(12, 12)
	for i in 4:
		var part = MeshInstance.new()
		part.mesh = meshes[i]
		part.translation = Vector3(3 * i - 3, 0, 0) if i < 3 else Vector3(0, -1.01, 0)
		part.material_override = SpatialMaterial.new()
		part.material_override.albedo_color = Color.from_hsv(0.23 * i, 0.6, 0.9)
		part.material_override.roughness = 0.3 + 0.2 * i
		turning.add_child(part)
