use std::io::Cursor;

use image::{
    DynamicImage, GenericImageView, GrayImage, ImageEncoder, RgbImage, RgbaImage,
    codecs::jpeg::JpegEncoder,
};

use super::{scale::fit, *};

fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Black on the left and white on the right.
fn halves(width: u32, height: u32) -> RgbImage {
    RgbImage::from_fn(width, height, |x, _| [if x < width / 2 { 0 } else { 255 }; 3].into())
}

fn fitted(content: &[u8]) -> DynamicImage {
    image::load_from_memory(&fit(content).unwrap().unwrap()).unwrap()
}

fn is_white(image: &DynamicImage, x: u32, y: u32) -> bool {
    image.get_pixel(x, y).0[0] > 200
}

#[test]
fn a_small_upright_image_keeps_its_bytes() {
    for format in [ImageFormat::Jpeg, ImageFormat::Png, ImageFormat::WebP] {
        let content = encoded(halves(8, 8), format);
        assert_eq!((fit(&content), mime_type(&content)), (Ok(None), Some(format.to_mime_type())));
    }
}

#[test]
fn a_large_image_of_any_format_is_scaled_down() {
    for format in [ImageFormat::Jpeg, ImageFormat::Png, ImageFormat::WebP, ImageFormat::Gif] {
        let image = fitted(&encoded(halves(4 * MAX_SIDE + 1, 16), format));
        assert_eq!(image.dimensions().0, MAX_SIDE, "{format:?}");
        assert!((3..=4).contains(&image.height()), "{format:?}");
        assert!(!is_white(&image, 700, 1) && is_white(&image, 900, 1), "{format:?}");
    }
    assert_eq!(fitted(&encoded(halves(1, 9000), ImageFormat::Png)).dimensions(), (1, MAX_SIDE));
}

#[test]
fn a_photo_is_rotated_as_its_exif_data_say() {
    // One entry: orientation 6, which is a quarter turn clockwise.
    let exif = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    for (width, upright) in [(64, (16, 64)), (2 * MAX_SIDE, (8, MAX_SIDE))] {
        let mut content = Vec::new();
        let mut encoder = JpegEncoder::new(&mut content);
        encoder.set_exif_metadata(exif.to_vec()).unwrap();
        halves(width, 16).write_with_encoder(encoder).unwrap();
        let image = fitted(&content);
        assert_eq!(image.dimensions(), upright);
        assert!(!is_white(&image, 1, 1) && is_white(&image, 1, upright.1 - 1));
    }
}

#[test]
fn transparency_becomes_white() {
    assert!(is_white(&fitted(&encoded(RgbaImage::new(2000, 4), ImageFormat::Png)), 0, 0));
}

#[test]
fn an_image_that_does_not_compress_is_made_to_fit() {
    use rand::{Rng, SeedableRng};
    let mut random = rand::rngs::StdRng::seed_from_u64(7);
    let noise = GrayImage::from_fn(1200, 1200, |_, _| [random.random::<u8>()].into());
    let content = fit(&encoded(noise, ImageFormat::Png)).unwrap().unwrap();
    assert!(content.len() <= MAX_OUTPUT_BYTES && mime_type(&content) == Some("image/jpeg"));
}

#[test]
fn a_small_file_that_declares_a_huge_image_is_refused() {
    for side in [10_000_u16, 60_000] {
        let mut content = encoded(halves(2, 2), ImageFormat::Gif);
        content[6..10].copy_from_slice(&side.to_le_bytes().repeat(2));
        assert_eq!(fit(&content), Err(ImageError::TooManyPixels));
    }
}
