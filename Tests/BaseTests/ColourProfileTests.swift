import TestSupport
import Testing

@Suite struct ColourProfileTests {
    /// Display P3's (200, 100, 60) in sRGB, by the two spaces' primaries.
    static let converted: [Int] = [215, 93, 47]
    static let untagged = Picture(size: PixelSize(1, 1), bytes: [200, 100, 60, 153])

    private func screenshot(_ bytes: [UInt8]) throws -> Picture { try Picture(screenshot: bytes, from: "") }

    @Test(arguments: ["p3.png", "p3.webp", "p3.jpg"]) func onlyAScreenshotIsConverted(name: String) throws {
        let file = try pictureFile(name)
        // JPEG's Y′CbCr rounds by 1, and has no alpha.
        let tolerance = name == "p3.jpg" ? 1 : 0
        let alpha = name == "p3.jpg" ? 255 : 153
        #expect(try steps(screenshot(file).rgba(4, 4), from: Self.converted + [alpha]) <= tolerance)
        #expect(try steps(Picture(decoding: file, from: "").rgba(4, 4), from: [200, 100, 60, alpha]) <= tolerance)
    }

    @Test func codePointsNameASpaceAndOutrankAProfile() throws {
        let p3 = adding("cICP", [12, 13, 0, 1], toPNG: Self.untagged.png())
        #expect(try steps(screenshot(p3).rgba(0, 0), from: Self.converted + [153]) == 0)
        let both = adding("cICP", [1, 13, 0, 1], toPNG: try pictureFile("p3.png"))
        #expect(try screenshot(both).rgba(0, 0) == Self.untagged.bytes)
    }

    @Test func sRGBAndUntaggedFilesKeepEveryBit() throws {
        for name in ["srgb.png", "noise.jpg", "turned.webp", "dwaa.exr"] {
            #expect(try screenshot(pictureFile(name)) == Picture(decoding: pictureFile(name), from: ""), "\(name)")
        }
    }

    @Test func greyAndPrintersProfilesAreHonoured() throws {
        #expect(try screenshot(pictureFile("linear-grey.png")).rgba(0, 0) == [188, 188, 188, 255])
        // This press heeds only black ink, of which 40% gives L* = 60. That is 144.6, and its table has 8 bits.
        let printed = try screenshot(pictureFile("cmyk-profile.jpg"))
        #expect(printed.rgba(8, 2) == white && steps(printed.rgba(8, 13), from: [145, 145, 145, 255]) <= 1)
    }

    @Test func aProfileThatCannotBeUsedIsNamed() throws {
        let hdr = adding("cICP", [9, 16, 0, 1], toPNG: Self.untagged.png())
        #expect(failure { try screenshot(hdr) }?.message.contains("HDR") == true)
        var file = try pictureFile("p3.jpg")
        file[try #require(file.firstRange(of: Array("acsp".utf8))).lowerBound] = 0
        #expect(failure { try screenshot(file) }?.message.contains("profile is damaged") == true)
        #expect(try Picture(decoding: file, from: "").size == PixelSize(8, 8))
    }
}
