//! Fits an image within the limits of a model.

use image::{
    DynamicImage, ImageFormat, RgbImage,
    codecs::{jpeg::JpegEncoder, png::PngEncoder},
    metadata::Orientation,
};

use super::{ImageError, MAX_OUTPUT_BYTES, MAX_SIDE, decode};

const JPEG_QUALITY: u8 = 80;

/// Returns the image upright and within the limits, or `None` if it is so already.
pub(super) fn fit(content: &[u8]) -> Result<Option<Vec<u8>>, ImageError> {
    let header = decode::header(content)?;
    // Some providers refuse a GIF, and not all of them read the rotation.
    if header.format != ImageFormat::Gif
        && header.orientation == Orientation::NoTransforms
        && header.longest_side <= MAX_SIDE
        && content.len() <= MAX_OUTPUT_BYTES
    {
        return Ok(None);
    }
    let mut image = shrunk(decode::pixels(content, &header)?, MAX_SIDE);
    image.apply_orientation(header.orientation);
    let mut image = on_white(image);
    let mut encoded = Vec::new();
    // Screenshots and drawings stay sharp if they fit without loss.
    if header.format != ImageFormat::Jpeg {
        image.write_with_encoder(PngEncoder::new(&mut encoded))?;
        if encoded.len() <= MAX_OUTPUT_BYTES {
            return Ok(Some(encoded));
        }
    }
    loop {
        encoded.clear();
        image.write_with_encoder(JpegEncoder::new_with_quality(&mut encoded, JPEG_QUALITY))?;
        if encoded.len() <= MAX_OUTPUT_BYTES {
            return Ok(Some(encoded));
        }
        // The size is about proportional to the area.
        let ratio = 0.95 * (MAX_OUTPUT_BYTES as f64 / encoded.len() as f64).sqrt();
        let side = f64::from(image.width().max(image.height())) * ratio;
        image = shrunk(image, side as u32);
    }
}

fn shrunk(image: DynamicImage, side: u32) -> DynamicImage {
    if image.width().max(image.height()) > side { image.thumbnail(side, side) } else { image }
}

/// The image with 8 bits to a channel and without transparency, as JPEG needs it.
fn on_white(image: DynamicImage) -> DynamicImage {
    match image {
        DynamicImage::ImageLuma8(_) | DynamicImage::ImageRgb8(_) => image,
        other => {
            let image = other.into_rgba8();
            let blended = RgbImage::from_fn(image.width(), image.height(), |x, y| {
                let [red, green, blue, alpha] = image.get_pixel(x, y).0.map(u16::from);
                [red, green, blue].map(|sample| (255 - (255 - sample) * alpha / 255) as u8).into()
            });
            blended.into()
        }
    }
}
