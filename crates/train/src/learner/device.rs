//! Where training steps run. Search always runs on the processor.

use std::fmt;
use std::str::FromStr;

use burn::tensor;
use cairn_core::{Error, Result, excerpt};

/// Where training steps run. A number counts the cards of that kind from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Device {
    /// The processor, on every thread.
    #[default]
    Cpu,
    /// An NVIDIA card. It needs the `cuda` feature.
    Cuda(usize),
    /// A card with Vulkan, Metal or DirectX. It needs the `wgpu` feature.
    Wgpu(usize),
}

impl Device {
    /// burn's handle, if this build and this machine have the device.
    pub(super) fn open(self) -> Result<tensor::Device> {
        let (feature, index, found) = match self {
            Self::Cpu => return Ok(tensor::Device::flex()),
            Self::Cuda(index) => ("cuda", index, cuda_devices()),
            Self::Wgpu(index) => ("wgpu", index, wgpu_devices()),
        };
        let why = match found {
            Some(found) if index < found.len() => return Ok(found[index].clone()),
            Some(found) if found.is_empty() => {
                format!("no {feature} device was found; check its driver")
            }
            Some(found) => format!("the last device here is {feature}:{}", found.len() - 1),
            None => format!(
                "this build has no {feature} support; `cargo install --path . --features \
                 {feature}` makes one that has"
            ),
        };
        Err(Error::input(format!("cannot train on {self}: {why}")))
    }

    /// Checks that the device is there. Returns its name, unless it is the processor.
    pub fn check(self) -> Result<Option<String>> {
        let device = self.open()?;
        Ok((self != Self::Cpu).then(|| name(&device).unwrap_or_else(|| self.to_string())))
    }
}

fn cuda_devices() -> Option<Vec<tensor::Device>> {
    #[cfg(feature = "cuda")]
    return Some(devices(tensor::DeviceType::Cuda));
    #[cfg(not(feature = "cuda"))]
    None
}

fn wgpu_devices() -> Option<Vec<tensor::Device>> {
    #[cfg(feature = "wgpu")]
    return Some(devices(tensor::DeviceType::Wgpu));
    #[cfg(not(feature = "wgpu"))]
    None
}

/// A backend panics if its driver is missing, which here only means that there are no devices.
#[cfg(any(feature = "cuda", feature = "wgpu"))]
fn devices(kind: tensor::DeviceType) -> Vec<tensor::Device> {
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let found = std::panic::catch_unwind(|| tensor::Device::enumerate(kind).to_vec());
    std::panic::set_hook(hook);
    found.unwrap_or_default()
}

#[cfg(any(feature = "cuda", feature = "wgpu"))]
fn name(device: &tensor::Device) -> Option<String> {
    device.identity().map(|identity| identity.name)
}

#[cfg(not(any(feature = "cuda", feature = "wgpu")))]
fn name(_: &tensor::Device) -> Option<String> {
    None
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (kind, index) = text.split_once(':').unwrap_or((text, "0"));
        match (kind.to_lowercase().as_str(), index.parse()) {
            ("cpu", Ok(0)) => Ok(Self::Cpu),
            ("cuda", Ok(index)) => Ok(Self::Cuda(index)),
            ("wgpu", Ok(index)) => Ok(Self::Wgpu(index)),
            _ => Err(Error::input(format!(
                "`{}` is not cpu, cuda or wgpu, nor a card such as cuda:1",
                excerpt(text)
            ))),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cpu => write!(f, "cpu"),
            Self::Cuda(index) => write!(f, "cuda:{index}"),
            Self::Wgpu(index) => write!(f, "wgpu:{index}"),
        }
    }
}
