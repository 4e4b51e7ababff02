-- Scenes for tools/surveys/attach. The first argument chooses one.
local scenes, scene, time = {}, nil, 0
local g = love.graphics
local ripple, canvas, picture, batch, sparks

local function shapes()
  for i = 1, 40 do
    g.setColor(i / 40, 0.5 + 0.5 * math.sin(i), 1 - i / 40, 0.7)
    g.circle("fill", 400 + 300 * math.cos(i + time), 300 + 200 * math.sin(2 * i + time), 10 + i)
    g.rectangle("line", 10 * i, 8 * i, 90, 60)
  end
  g.setColor(1, 1, 1)
  g.print("frame at " .. string.format("%.2f", time), 20, 20, 0, 2)
end

scenes.shapes = shapes

function scenes.shader()
  g.setCanvas(canvas)
  g.clear(0.1, 0.1, 0.2)
  shapes()
  g.setCanvas()
  ripple:send("time", time)
  g.setShader(ripple)
  g.draw(canvas)
  g.setShader()
end

function scenes.stencil()
  g.stencil(function() g.circle("fill", 400, 300, 220) end, "replace", 1)
  g.setStencilTest("greater", 0)
  g.setScissor(100, 120, 520, 400)
  shapes()
  g.setScissor()
  g.setStencilTest()
end

function scenes.sprites()
  g.draw(batch, 400, 300, time)
  g.setBlendMode("add")
  g.draw(sparks, 400, 300)
  g.setBlendMode("alpha")
end

function love.load(arguments)
  scene = scenes[arguments[1] or "shader"]
  ripple, canvas = g.newShader("ripple.glsl"), g.newCanvas()
  local data = love.image.newImageData(32, 32)
  data:mapPixel(function(x, y) return x / 31, y / 31, (x + y) % 8 / 7, 1 - math.abs(x - 16) / 16 end)
  picture = g.newImage(data, {mipmaps = true})
  batch, sparks = g.newSpriteBatch(picture), g.newParticleSystem(picture)
  for i = 0, 199 do batch:add(i % 20 * 30 - 300, math.floor(i / 20) * 30 - 150, i / 10, 0.3 + i / 200) end
  sparks:setParticleLifetime(2)
  sparks:setEmissionRate(600)
  sparks:setSpeed(900)
end

function love.update(step)
  time = time + step
  sparks:setDirection(40 * time)
  sparks:update(step)
end

function love.draw() scene() end
